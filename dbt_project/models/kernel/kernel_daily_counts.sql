-- A cell speaks of two classes: to its true class it is a hit or a miss, and to its predicted class
-- it may be a false positive.
with outcomes as (
    select
        cells.*,
        case when sides.is_truth then cells.true_class else cells.predicted_class end as class_id,
        sides.is_truth and cells.true_class = cells.predicted_class as is_tp,
        sides.is_truth and coalesce(cells.true_class <> cells.predicted_class, true) as is_fn,
        not sides.is_truth and cells.is_labeled and coalesce(cells.true_class <> cells.predicted_class, true) as is_fp,
        not cells.is_labeled as is_unlabeled
    from {{ ref('classwatch', 'kernel_cells') }} as cells
    cross join {{ both_sides() }} as sides
)

select
    series_id,
    day_number,
    class_id,
    {% for outcome in ['tp', 'fp', 'fn', 'unlabeled'] %}
        sum(case when is_{{ outcome }} then weight else 0 end) as {{ outcome }},
        sum(case when is_{{ outcome }} then weight_squared else 0 end) as {{ outcome }}_squared,
    {% endfor %}
    cast(sum(case when is_tp or is_fn then row_count else 0 end) as bigint) as true_rows,
    cast(sum(case when is_tp or is_fp then row_count else 0 end) as bigint) as predicted_rows,
    cast(sum(case when is_unlabeled then row_count else 0 end) as bigint) as unlabeled_rows,
    sum(case when is_tp or is_fn then coalesce(loss, 0) else 0 end) as loss
from outcomes
where class_id is not null
group by series_id, day_number, class_id
