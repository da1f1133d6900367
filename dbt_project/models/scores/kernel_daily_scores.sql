select
    series_id,
    day_number,
    curve,
    bin,
    tenth,
    {% for side, test in {'positive': 'is_true', 'negative': 'not is_true'}.items() %}
        sum(case when {{ test }} then weight else 0 end) as {{ side }},
        sum(case when {{ test }} then weight_squared else 0 end) as {{ side }}_squared,
        sum(case when {{ test }} then offset_sum else 0 end) as {{ side }}_offset,
        sum(case when {{ test }} then log_loss else 0 end) as {{ side }}_loss,
    {% endfor %}
    sum(offset_squares) as offset_squares,
    cast(sum(row_count) as bigint) as row_count
from {{ curve_cells(ref('classwatch', 'kernel_score_cells')) }} as cells
group by series_id, day_number, curve, bin, tenth
