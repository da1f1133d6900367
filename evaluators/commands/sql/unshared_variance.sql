-- A row's influence on an area is its place among the other outcome's rows, less the area. What the two versions'
-- influences share cancels in their difference. This is the part of the variance that is left.
with influences as (
    select
        side,
        curve,
        bin,
        max(tp) over own as positives,
        max(fp) over own as negatives,
        (1 - (fp - negative * ahead) / negatives - roc_auc) / positives as of_positive,
        ((tp - positive * (1 - ahead)) / positives - roc_auc) / negatives as of_negative
    from kernel_curves
    inner join kernel_matrices using (matrix_id)
    inner join (select matrix_id, curve, roc_auc from kernel_rankings where roc_auc is not null) using (matrix_id, curve)
    window own as (partition by matrix_id, curve)
),

both_sides as (
    select weight_squared, if(is_true, a.of_positive, a.of_negative) as on_a, if(is_true, b.of_positive, b.of_negative) as on_b
    from pairs
    inner join influences as a on a.side = 0 and a.curve = class_id and a.bin = a_bin
    inner join influences as b on b.side = 1 and b.curve = class_id and b.bin = b_bin
    {% if positive is not none %}where class_id = {{ positive }}{% endif %}
)

select {{ ratio('sum(weight_squared * (on_b - on_a) ** 2)', 'sum(weight_squared * (on_a ** 2 + on_b ** 2))') }}
from both_sides
