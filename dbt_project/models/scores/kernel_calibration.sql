{% set sums = [
    'row_count', 'weight', 'weight_squared', 'observed', 'expected', 'positive_loss', 'log_loss', 'squared_error',
] %}

with cells as (
    select
        *,
        cast(is_true as integer) as outcome
    from {{ curve_cells(ref('classwatch', 'kernel_score_cells')) }} as curves
),

daily as (
    select
        series_id,
        day_number,
        curve,
        tenth,
        sum(row_count) as row_count,
        sum(weight) as weight,
        sum(weight_squared) as weight_squared,
        sum(outcome * weight) as observed,
        sum(bin * weight + offset_sum) as expected,
        sum(outcome * log_loss) as positive_loss,
        sum(log_loss) as log_loss,
        sum((bin - outcome) * ((bin - outcome) * weight + 2 * offset_sum) + offset_squares) as squared_error
    from cells
    group by series_id, day_number, curve, tenth
),

parts as (
    {{ window_parts('daily', ['curve', 'tenth'], sums) }}
)

select
    {% for name in sums[1:] %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    cast(sum(row_count) as bigint) as row_count,
    matrix_id,
    curve,
    tenth
from parts
group by matrix_id, curve, tenth
