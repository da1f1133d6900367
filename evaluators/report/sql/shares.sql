-- The 15 classes furthest from their share in training, or with no reference the 15 largest.
select
    view_id, side, label, live_share, reference_share,
    count(*) over (partition by view_id, side) as total,
    row_number() over (
        partition by view_id, side order by abs(live_share - coalesce(reference_share, 0)) desc, label
    ) as place
from report_views
inner join fct_class_distribution using ({{ slice_key }})
qualify place <= 15
order by view_id, side desc, place
