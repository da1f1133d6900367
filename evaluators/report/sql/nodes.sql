-- 120 nodes, weak branches first. A node's cost is at least its parent's, so none is kept without it.
with recursive nodes as materialized (
    select
        view_id, level, node, parent, support, f1, f1_lower, f1_upper, children_macro_f1,
        row_number() over (partition by view_id, level, parent order by f1 nulls last, node) as place,
        count(*) over (partition by view_id, level, parent) as siblings
    from report_views
    inner join fct_taxonomy_metrics using ({{ slice_key }})
),

tree as (
    select *, place as cost from nodes where level = 1
    union all
    select nodes.*, tree.cost * nodes.place
    from tree
    inner join nodes on tree.view_id = nodes.view_id and tree.level + 1 = nodes.level and tree.node = nodes.parent
)

select * exclude (place, cost)
from tree
qualify row_number() over (partition by view_id order by cost, level, f1, node) <= 120
order by view_id, level, place
