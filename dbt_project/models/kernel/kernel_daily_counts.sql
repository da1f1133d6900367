-- A cell speaks of two classes: to its true class it is a hit or a miss, and to its predicted class
-- it may be a false positive.
with outcomes as (
    select
        cells.series_id,
        cells.day_number,
        cells.row_count,
        cells.weight,
        cells.weight_squared,
        cells.loss,
        case when sides.number = 0 then cells.true_class else cells.predicted_class end as class_id,
        case
            when not cells.is_labeled then 0
            when cells.true_class = cells.predicted_class then case when sides.number = 0 then 1 end
            when sides.number = 0 then 2
            else 3
        end as outcome
    from {{ ref('kernel_cells') }} as cells
    cross join {{ numbers(2) }} as sides
)

{% set unlabeled, tp, fn, fp = 0, 1, 2, 3 %}

select
    series_id,
    day_number,
    class_id,
    {% for name, code in [('tp', tp), ('fp', fp), ('fn', fn), ('unlabeled', unlabeled)] %}
        sum(case when outcome = {{ code }} then weight else 0 end) as {{ name }},
        sum(case when outcome = {{ code }} then weight_squared else 0 end) as {{ name }}_squared,
    {% endfor %}
    {% for name, codes in [('true', [tp, fn]), ('predicted', [tp, fp]), ('unlabeled', [unlabeled])] %}
        cast(sum(case when outcome in ({{ codes | join(', ') }}) then row_count else 0 end) as bigint)
            as {{ name }}_rows,
    {% endfor %}
    sum(case when outcome in ({{ tp }}, {{ fn }}) then coalesce(loss, 0) else 0 end) as loss
from outcomes
where class_id is not null and outcome is not null
group by series_id, day_number, class_id
