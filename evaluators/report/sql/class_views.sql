-- How much of each class a view keeps. The whole model keeps most, and the first slices what there is room for.
with sized as (
    select *, class_count * slice_rank * (select count(*) from dim_models) as load
    from report_views
    inner join (select model_name, count(*) as class_count from report_labels group by model_name) using (model_name)
)

select
    * exclude (load),
    slice_rank = 1 or load <= 160000 as has_all_classes,
    slice_rank = 1 or load <= 15000 as has_class_detail,
    least(60, greatest(7, 200000 // load * slice_rank)) as trend_days
from sized
