select matrix_id, coalesce(class_id, -1) as curve, exact_curves.* exclude (line), true as is_tie
from exact_curves
inner join kernel_matrices on line // {{ width }} = series_id
left join score_slots on line % {{ width }} = place
