{{ replaces('changed_days') }}

with faults as (
    select
        model_name,
        day,
        sum(row_count) as row_count
    from {{ ref('classwatch', 'raw_score_cells') }}
    where segment_name = '*' and kind = 'fault' and label in ('negative', 'above 1', 'not adding up')
    group by model_name, day
),

-- Where these are more than strays, the rest passed by chance or were picked by their scores, and would mislead.
off_scale as (
    select
        faults.model_name,
        faults.day
    from faults
    inner join {{ ref('classwatch', 'raw_cells') }} as cells
        on faults.model_name = cells.model_name and faults.day = cells.day and cells.segment_name = '*'
    group by faults.model_name, faults.day, faults.row_count
    having faults.row_count > greatest({{ stray_share() }} * sum(cells.row_count), 1)
),

placed as (
    select
        raw.*,
        days.day_number,
        slices.series_id,
        classes.class_id
    from {{ ref('classwatch', 'raw_score_cells') }} as raw
    {{ in_their_series() }}
    inner join {{ lookup('scored_classes') }} as classes
        on raw.model_name = classes.model_name and raw.label = classes.written
    left join off_scale on raw.model_name = off_scale.model_name and raw.day = off_scale.day
    where slices.level = 0 and raw.kind <> 'fault' and off_scale.day is null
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
