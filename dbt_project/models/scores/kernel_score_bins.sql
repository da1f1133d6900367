{% set squares = ['positive_squared', 'negative_squared'] if holds('weights') else [] %}
{% set sums = ['positive', 'negative', 'positive_offset', 'negative_offset', 'offset_squares'] + squares %}

with parts as (
    {{ window_parts(ref('classwatch', 'kernel_daily_scores'), ['curve', 'bin'], sums) }}
),

bins as (
    select
        matrix_id,
        curve,
        bin,
        {% for side in ['positive', 'negative'] %}
            sum({{ side }}) as {{ side }},
            sum({{ side }}{{ '_squared' if squares }}) as {{ side }}_squared,
        {% endfor %}
        {{ ratio('sum(positive_offset)', 'sum(positive)') }}
        - {{ ratio('sum(negative_offset)', 'sum(negative)') }} as gap,
        (sum(positive_offset) + sum(negative_offset)) / (sum(positive) + sum(negative)) as mean,
        sum(offset_squares) / (sum(positive) + sum(negative)) as mean_square
    from parts
    group by matrix_id, curve, bin
),

spread as (
    select
        *,
        case when mean_square - mean * mean > 1e-9 * mean_square then sqrt(12 * (mean_square - mean * mean)) end
            as width
    from bins
)

-- Inside a bin the order is lost. For scores that are spread evenly, the gap between the two means gives it back.
select
    matrix_id,
    curve,
    bin,
    positive,
    negative,
    positive_squared,
    negative_squared,
    width is null as is_tie,
    least(greatest(0.5 + coalesce(gap / width, 0), 0), 1) as ahead
from spread
