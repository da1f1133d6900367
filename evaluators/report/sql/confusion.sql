-- Every cell among the 20 classes that the worst pairs bring in, those pairs first.
-- A large share of a handful of rows is mostly chance, so few rows discount it.
with ranked as materialized (
    select
        *,
        true_label is distinct from predicted_label as is_mistake,
        row_number() over (
            partition by view_id
            order by is_mistake desc, share * row_count / (row_count + 10) desc nulls last, true_label, predicted_label
        ) as place
    from report_window_cells
),

shown as (
    select view_id, label
    from (select view_id, place, unnest([true_label, predicted_label]) as label from ranked)
    where label is not null
    group by view_id, label
    qualify row_number() over (partition by view_id order by min(place), label) <= 20
)

select ranked.view_id, true_label, predicted_label, row_count, share, is_mistake
from ranked
semi join shown on ranked.view_id = shown.view_id and true_label = shown.label
semi join shown as other on ranked.view_id = other.view_id and coalesce(predicted_label, true_label) = other.label
order by ranked.view_id, place
