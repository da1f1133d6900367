{{ config(materialized='view') }}

-- How far each average's F1 moves when a class gains one hit, one false positive or one miss.
with scores as (
    select
        {% for average in class_averages() %}
            max(case when average = '{{ average }}' then f1 end) as {{ average }}_f1,
            max(case when average = '{{ average }}' then {{ ratio(1, 'divisor') }} end) as {{ average }}_scale,
        {% endfor %}
        matrix_id
    from {{ ref('classwatch', 'kernel_scores') }}
    group by matrix_id
),

sized as (
    select
        metrics.*,
        {% for average in class_averages() %}
            metrics.{{ average }}_weight * scores.{{ average }}_scale as {{ average }}_share,
        {% endfor %}
        scores.micro_f1,
        -- A true row also adds to its class's weight in the weighted average.
        (metrics.f1 - scores.weighted_f1) * scores.weighted_scale as reweighting,
        nullif(2 * metrics.tp + metrics.fp + metrics.fn, 0) as size
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    inner join scores on metrics.matrix_id = scores.matrix_id
),

classes as (
    select
        *,
        2 * (1 - f1) / size as per_hit,
        -f1 / size as per_error,
        -- A thin class's F1 runs low and its spread is underestimated, which shows where it counts as
        -- much as a large one. The bias is a ratio's, to second order. The added spread, about two
        -- rows' worth at F1 0 and none at 1, was set by simulation.
        (f1 * (fp_squared + fn_squared) - 4 * (1 - f1) * tp_squared) / (size * size) as bias,
        2.4 * (1 - f1) * (tp_squared + fp_squared + fn_squared) / (size * size * (effective_rows + 2)) as added_spread
    from sized
)

select
    matrix_id,
    class_id,
    tp_squared,
    fp_squared,
    fn_squared,

    {% for average in macro_like_averages() %}
        {{ average }}_share * per_hit as {{ average }}_per_tp,
        {{ average }}_share * per_error as {{ average }}_per_fp,
        {{ average }}_share * per_error as {{ average }}_per_fn,
        {{ average }}_share * bias as {{ average }}_bias,
        {{ average }}_share * {{ average }}_share * added_spread as {{ average }}_added_spread,
    {% endfor %}

    micro_share * 2 * (1 - micro_f1) as micro_per_tp,
    micro_share * -micro_f1 as micro_per_fp,
    micro_share * -micro_f1 as micro_per_fn,
    0 as micro_bias,
    0 as micro_added_spread,

    weighted_share * per_hit + reweighting as weighted_per_tp,
    weighted_share * per_error as weighted_per_fp,
    weighted_share * per_error + reweighting as weighted_per_fn,
    0 as weighted_bias,
    0 as weighted_added_spread
from classes
