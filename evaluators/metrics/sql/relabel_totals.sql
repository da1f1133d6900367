select
    day,
    series_id,
    coalesce(sum(row_count) filter (is_labeled), 0) as row_count,
    coalesce(sum(row_count) filter (not is_labeled), 0) as unlabeled_rows,
    coalesce(sum(weight) filter (is_labeled), 0) as weight,
    coalesce(sum(weight_squared) filter (is_labeled), 0) as weight_squared,
    coalesce(sum(weight) filter (true_class = predicted_class), 0) as exact_weight
from new_cells
where series_id in (select series_id from slices where level = 0)
group by all
