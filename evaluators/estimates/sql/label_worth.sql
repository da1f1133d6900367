-- For each predicted class, how far macro F1 moves with one row's truth: `gain` from a miss to a hit, and `spread`,
-- the variance among its misses.
with slopes as (
    select class_id, coalesce(macro_per_tp, 0) as per_hit, coalesce(macro_per_fp, 0) as per_error, series_id
    from kernel_slopes
    inner join kernel_matrices using (matrix_id)
    where is_pooled and level = 0
),

misses as (
    select predicted_class, weight, coalesce(missed.per_error, 0) as cost, true_class is null as is_stray
    from cells
    left join slopes as missed on true_class = class_id
    where cells.series_id in (select series_id from slopes) and true_class is distinct from predicted_class
),

usual as (
    select
        coalesce(sum(weight * cost) / nullif(sum(weight), 0), 0) as mean,
        coalesce(sum(weight * cost * cost) / nullif(sum(weight), 0), 0) as mean_square
    from misses
    where not is_stray
),

own as (
    select
        coalesce(predicted_class, -1) as class_id,
        sum(weight * if(is_stray, usual.mean, cost)) / sum(weight) as mean,
        sum(weight * if(is_stray, usual.mean_square, cost * cost)) / sum(weight) as mean_square
    from misses, usual
    group by all
)

select
    class_id,
    coalesce(per_hit - per_error, 0) - coalesce(own.mean, 0) as gain,
    greatest(coalesce(own.mean_square - own.mean ** 2, 0), 0) as spread
from own
full join slopes using (class_id)
