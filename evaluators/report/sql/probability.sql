-- The model, and then its 30 worst ranked classes.
select
    view_id,
    figures.* exclude ({{ slice_key }}),
    count(*) over (partition by view_id) - 1 as total
from report_views
inner join fct_probability_metrics as figures using ({{ slice_key }})
qualify row_number() over (partition by view_id order by label <> '*', roc_auc, top_k_accuracy, label) <= 31
order by view_id, label <> '*', roc_auc, top_k_accuracy, label
