select view_id, level, level_weight, f1, flat_macro_f1, node_count
from report_views
inner join fct_taxonomy_levels using ({{ slice_key }})
order by view_id, level
