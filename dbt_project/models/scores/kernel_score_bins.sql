{{ config(materialized='view') }}

with bins as (
    select
        matrix_id,
        curve,
        bin,
        sum(positive) as positive,
        sum(negative) as negative,
        sum(positive_squared) as positive_squared,
        sum(negative_squared) as negative_squared,
        {{ ratio('sum(positive_offset)', 'sum(positive)') }}
        - {{ ratio('sum(negative_offset)', 'sum(negative)') }} as gap,
        sum(positive_offset + negative_offset) / sum(positive + negative) as mean,
        sum(offset_squares) / sum(positive + negative) as mean_square
    from {{ ref('classwatch', 'kernel_score_sums') }}
    where positive + negative > 0
    group by matrix_id, curve, bin
),

spread as (
    select
        *,
        case when mean_square - mean * mean > 1e-9 * mean_square then sqrt(12 * (mean_square - mean * mean)) end as width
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
