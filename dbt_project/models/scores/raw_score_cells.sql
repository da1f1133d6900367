{{ replaces('changed_days') }}

{% set keys = ['model_name', 'day', 'model_version'] + log_columns('segment') %}

with binned as (
    select
        *,
        case when kind = 'confidence' then {{ confidence_bin('score') }} else {{ score_bin('score') }} end as bin,
        {{ tenth_of('score') }} as tenth
    from {{ ref('classwatch', 'int_scored_rows') }}
),

counted as (
    select
        {{ keys | join(', ') }},
        kind,
        label,
        is_predicted,
        is_true,
        bin,
        tenth,
        count(*) as row_count,
        {{ 'sum(weight)' if holds('weights') else as_double('count(*)') }} as weight,
        {{ 'sum(weight * weight)' if holds('weights') else as_double('count(*)') }} as weight_squared,
        sum(weight * (score - bin)) as offset_sum,
        sum(weight * (score - bin) * (score - bin)) as offset_squares,
        sum(weight * {{ surprise('case when is_true then score else 1 - score end') }}) as log_loss
    from binned
    group by {{ keys | join(', ') }}, kind, label, is_predicted, is_true, bin, tenth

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
    tenth,
    {% for name in score_sum_names() %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    cast(sum(row_count) as bigint) as row_count
from unpivoted
group by model_name, day, model_version, segment_name, segment_value, kind, label, is_predicted, is_true, bin, tenth
