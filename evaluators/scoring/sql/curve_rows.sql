-- Each labelled row on each of its curves, once for all rows and once for its group.
with scored as (
    select * from {{ curve_cells('int_scored_rows') }} where is_true is not null and weight > 0
)

{% set columns = 'score, is_true' ~ (', weight' if is_weighted else '') %}
select
    cast((select series_id from slices where level = 0 and segment_name = '*') * {{ width }} + curve + 1 as integer) as line,
    {{ columns }}
from scored
{% if by %}
    union all
    select cast(series_id * {{ width }} + curve + 1 as integer), {{ columns }}
    from scored
    inner join slices on coalesce(segment_1, '') = segment_value and level = 0 and segment_name <> '*'
{% endif %}
