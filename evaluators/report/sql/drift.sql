select view_id, side, psi, js_distance, total_variation
from report_views
inner join fct_distribution_drift using ({{ slice_key }})
