-- The confidence, and the positive class or else the four worst ranked.
select views.*, figures.label
from report_views as views
inner join fct_probability_metrics as figures using ({{ slice_key }})
inner join dim_models using (model_name)
where slice_rank = 1 and (figures.label = '*' or figures.label = coalesce(positive_label, figures.label))
qualify row_number() over (partition by view_id order by figures.label <> '*', roc_auc, figures.label) <= 5
