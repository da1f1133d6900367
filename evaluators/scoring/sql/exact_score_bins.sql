select
    matrix_id,
    line % {{ width }} - 1 as curve,
    bin,
    positive,
    negative,
    positive_squared,
    negative_squared,
    true as is_tie,
    0.5::double as ahead
from exact_bins
inner join kernel_matrices on line // {{ width }} = series_id
