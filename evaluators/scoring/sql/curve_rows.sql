-- Each labelled row on each of its curves, once for all rows and once for its group.
with scored as not materialized (
    select * from int_scored_rows where is_true is not null and score_fault is null and weight > 0
),

placed as not materialized (
    select * from scored
    {% if has_confidence %}
        union all
        select * replace (0 as place) from scored where is_predicted
    {% endif %}
)

{% set columns = 'score, is_true' ~ (', weight' if is_weighted else '') %}
select (select series_id from slices where level = 0 and segment_name = '*') * {{ width }} + place as line, {{ columns }}
from placed
{% if by %}
    union all
    select series_id * {{ width }} + place, {{ columns }}
    from placed
    inner join slices on coalesce(segment_1, '') = segment_value and level = 0 and segment_name <> '*'
{% endif %}
