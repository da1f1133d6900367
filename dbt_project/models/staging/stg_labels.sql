with ranked as (
    select
        model_name,
        day,
        prediction_id,
        true_label,
        weight,
        row_number() over (
            partition by model_name, day, prediction_id
            order by
                cast(labeled_at as date) desc nulls last,
                instant desc nulls last,
                labeled_at desc nulls last,
                {{ by_code_point('part') }} desc,
                line_number desc,
                {{ by_code_point('true_label') }} desc
        ) as recency
    from {{ lookup('log_labels', 'logs') }}
)

select
    model_name,
    day,
    prediction_id,
    true_label,
    weight
from ranked
where recency = 1
