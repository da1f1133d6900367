select
    model_name, incident_id, model_version, segment_name, segment_value, rule, label, evidence,
    count(*) over (partition by incident_id) as total,
    row_number() over (
        partition by incident_id
        order by list_position(['critical', 'warning'], severity) nulls last, abs(observed - baseline) desc, rule, label
    ) as place
from fct_alerts
where closed_on is null
qualify place <= 10
order by incident_id, place
