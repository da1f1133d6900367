select
    matrix_id,
    curve,
    tenth,
    cast(sum(row_count) as bigint) as row_count,
    sum(positive + negative) as weight,
    sum(positive_squared + negative_squared) as weight_squared,
    sum(positive) as observed,
    sum(bin * (positive + negative) + positive_offset + negative_offset) as expected,
    sum(positive_loss) as positive_loss,
    sum(negative_loss) as negative_loss,
    sum(
        positive * (1 - bin) * (1 - bin) - 2 * (1 - bin) * positive_offset
        + negative * bin * bin + 2 * bin * negative_offset + offset_squares
    ) as squared_error
from {{ ref('classwatch', 'kernel_score_sums') }}
group by matrix_id, curve, tenth
