select
    series_id,
    day_number,
    curve,
    bin,
    {% for side, test in {'positive': 'is_true', 'negative': 'not is_true'}.items() %}
        sum(case when {{ test }} then weight else 0 end) as {{ side }},
        sum(case when {{ test }} then weight_squared else 0 end) as {{ side }}_squared,
        sum(case when {{ test }} then offset_sum else 0 end) as {{ side }}_offset,
    {% endfor %}
    sum(offset_squares) as offset_squares
from {{ curve_cells(ref('classwatch', 'kernel_score_cells')) }} as cells
where weight > 0
group by series_id, day_number, curve, bin
