{% set sums = [
    'positive', 'positive_squared', 'positive_offset', 'positive_loss',
    'negative', 'negative_squared', 'negative_offset', 'negative_loss', 'offset_squares', 'row_count',
] %}

with parts as (
    {{ window_parts(ref('classwatch', 'kernel_daily_scores'), ['curve', 'bin', 'tenth'], sums) }}
)

select
    {% for name in sums %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    matrix_id,
    curve,
    bin,
    tenth
from parts
group by matrix_id, curve, bin, tenth
