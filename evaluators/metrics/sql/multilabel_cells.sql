with outcomes as (
    select
        *,
        unnest(truth || list_filter(prediction, lambda class: not list_contains(truth, class))) as class_id
    from ({% include 'multilabel_pairs' %})
)

select
    day,
    series_id,
    is_labeled,
    case when list_contains(truth, class_id) then class_id end as true_class,
    case when list_contains(prediction, class_id) then class_id end as predicted_class,
    {{ pooled_cell_sums('outcomes') }}
from outcomes
group by all
