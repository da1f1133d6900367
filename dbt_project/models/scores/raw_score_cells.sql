{{ replaces('changed_days') }}

{% set keys = ['model_name', 'day', 'model_version'] + log_columns('segment') %}
{% set times = 'weight * ' if holds('weights') else '' %}

with binned as (
    {{ binned(ref('classwatch', 'int_scored_rows'), 'score', 'bin', 'place = 0' if holds('confidence') else 'false') }}
),

-- The one pass over the rows. Names and tenths are worked out afterwards, once for each cell.
summed as (
    select
        {{ keys | join(', ') }},
        score_fault,
        place,
        predicted_label,
        is_predicted,
        is_true,
        bin,
        score <= bin as is_on_edge,
        count(*) as row_count,
        {{ 'sum(weight)' if holds('weights') else as_double('count(*)') }} as weight,
        {{ 'sum(weight * weight)' if holds('weights') else as_double('count(*)') }} as weight_squared,
        sum({{ times }}(score - bin)) as offset_sum,
        sum({{ times }}(score - bin) * (score - bin)) as offset_squares,
        sum({{ times }}{{ surprise('abs(1 - cast(is_true as integer) - score)') }}) as log_loss
    from binned
    group by {{ keys | join(', ') }}, score_fault, place, predicted_label, is_predicted, is_true, bin, score <= bin
),

counted as (
    select
        summed.{{ keys | join(', summed.') }},
        case
            when summed.score_fault is not null then 'fault'
            when summed.place = 0 then 'confidence'
            else slots.kind
        end as kind,
        coalesce({{ score_fault_name('summed.score_fault') }}, slots.written, summed.predicted_label) as label,
        summed.is_predicted,
        summed.is_true,
        summed.bin,
        -- Calibration's bins are closed on the right, and thresholds on the left.
        case
            when summed.bin >= 0 and summed.bin < 1 and not summed.is_on_edge then floor(summed.bin * 10) + 1
            when summed.bin + summed.offset_sum / nullif(summed.weight, 0) not between -1e-6 and 1 + 1e-6 then 0
            else least(greatest(ceil(summed.bin * 10), 1), 10)
        end as tenth,
        summed.row_count,
        summed.{{ score_sum_names() | join(', summed.') }}
    from summed
    left join {{ lookup('score_slots') }} as slots
        on summed.model_name = slots.model_name and summed.place = slots.place

    {% if holds('top_k') %}
        union all
        select
            {{ keys | join(', ') }},
            'top_k' as kind,
            label,
            false as is_predicted,
            is_true,
            top_k as bin,
            0 as tenth,
            count(*) as row_count,
            sum(weight) as weight,
            sum(weight * weight) as weight_squared,
            0 as offset_sum,
            0 as offset_squares,
            0 as log_loss
        from {{ ref('classwatch', 'int_ranked_rows') }}
        group by {{ keys | join(', ') }}, label, is_true, top_k
    {% endif %}
),

unpivoted as (
    {{ by_segment('counted') }}
)

select
    model_name,
    day,
    model_version,
    segment_name,
    segment_value,
    kind,
    label,
    is_predicted,
    is_true,
    bin,
    cast(tenth as integer) as tenth,
    {% for name in score_sum_names() %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    cast(sum(row_count) as bigint) as row_count
from unpivoted
group by model_name, day, model_version, segment_name, segment_value, kind, label, is_predicted, is_true, bin, tenth
