-- The five classes that each is most taken for, and the five that are most taken for it.
with mistakes as (
    select model_name, cells.*
    from report_window_cells as cells
    inner join report_class_views using (view_id)
    where has_class_detail and true_label is distinct from predicted_label
    qualify
        row_number() over (partition by view_id, true_label order by weight desc, predicted_label) <= 5
        or row_number() over (partition by view_id, predicted_label order by weight desc, true_label) <= 5
)

select
    view_id, truth.class, said.class as taken_for, row_count, round(weight, 2) as weight, {{ shown('share') }} as share,
    truth.class * 1000000 + coalesce(said.class, -1) as place
from mistakes
inner join report_labels as truth on (mistakes.model_name, true_label) = (truth.model_name, truth.label)
left join report_labels as said on mistakes.model_name = said.model_name and predicted_label = said.label
