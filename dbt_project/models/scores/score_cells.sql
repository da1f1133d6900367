{{ replaces('changed_days') }}

-- Where most are percentages or logits, so are the few that happen to lie between 0 and 1.
with off_scale as (
    select
        raw.model_name,
        raw.day
    from {{ ref('classwatch', 'raw_score_cells') }} as raw
    inner join {{ lookup('changed_days') }} as days
        on raw.model_name = days.model_name and raw.day = days.day and days.slot = '*'
    where raw.segment_name = '*' and raw.kind <> 'top_k'
    group by raw.model_name, raw.day
    having
        2 * sum(case when raw.kind = 'fault' and raw.label in ('negative', 'above 1') then raw.row_count end)
        > sum(raw.row_count)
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
    where slices.level = 0 and raw.kind <> 'fault' and (off_scale.day is null or raw.kind = 'top_k')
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
