{{ replaces('changed_days') }}

with placed as (
    select
        raw.*,
        days.day_number,
        slices.series_id,
        classes.class_id
    from {{ ref('classwatch', 'raw_score_cells') }} as raw
    {{ in_their_series() }}
    inner join {{ lookup('scored_classes') }} as classes
        on raw.model_name = classes.model_name and raw.label = classes.written
    where slices.level = 0 and raw.kind <> 'fault'
)

select
    model_name,
    day,
    day_number,
    series_id,
    kind,
    class_id,
    is_predicted,
    is_true,
    bin,
    tenth,
    {% for name in score_sum_names() %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    cast(sum(row_count) as bigint) as row_count
from placed
group by model_name, day, day_number, series_id, kind, class_id, is_predicted, is_true, bin, tenth
