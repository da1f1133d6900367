-- Each version on each day, and over all the days, where no prediction was right.
with labeled as (
    select * from new_cells
    where is_labeled and series_id in (select series_id from slices where level = 0 and segment_name = '*')
),

hitless as (
    select series_id, day from labeled
    group by all
    having not coalesce(bool_or(true_class = predicted_class), false)
)

select
    day,
    sum(row_count) filter (true_class is not null) as row_count,
    list(distinct true_class) as true_classes,
    list(distinct predicted_class) as predicted_classes
from labeled
inner join hitless using (series_id, day)
group by grouping sets ((series_id, day), (series_id))
order by day nulls first
