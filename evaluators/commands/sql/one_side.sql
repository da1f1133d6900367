select
    class_id,
    is_true,
    {{ side }}_bin as bin,
    weight,
    weight_squared,
    {{ side }}_offset_sum as offset_sum,
    {{ side }}_offset_squares as offset_squares,
    0 as log_loss
from pairs
