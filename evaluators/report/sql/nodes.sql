-- 120 nodes, first the branches whose classes do worst on average.
with recursive nodes as materialized (
    select view_id, level, node, parent, support, f1, f1_lower, f1_upper, children_macro_f1
    from report_views
    inner join fct_taxonomy_metrics using ({{ slice_key }})
),

-- Every class is a node of the deepest level, since one that ends above it stands for itself there.
scores_within as (
    select view_id, level, node, parent, f1 from nodes qualify level = max(level) over (partition by view_id)
    union all
    select nodes.view_id, nodes.level, nodes.node, nodes.parent, below.f1
    from scores_within as below
    inner join nodes on below.view_id = nodes.view_id and below.level - 1 = nodes.level and below.parent = nodes.node
),

ranked as materialized (
    select
        nodes.*,
        row_number() over (partition by view_id, level, parent order by round(mean_f1, 12) nulls last, node) as place,
        count(*) over (partition by view_id, level, parent) as siblings
    from nodes
    inner join (select view_id, level, node, avg(f1) as mean_f1 from scores_within group by all)
        using (view_id, level, node)
),

-- A node's cost is at least its parent's, so none is kept without it.
tree as (
    select *, place as cost from ranked where level = 1
    union all
    select ranked.*, tree.cost * ranked.place
    from tree
    inner join ranked on tree.view_id = ranked.view_id and tree.level + 1 = ranked.level and tree.node = ranked.parent
)

select * exclude (place, cost)
from tree
qualify row_number() over (partition by view_id order by cost, level, f1, node) <= 120
order by view_id, level, place
