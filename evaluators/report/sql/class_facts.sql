-- Each class's shares, and how well its scores rank it.
with shares as (
    select
        view_id, model_name, label,
        {% for side in ['true', 'predicted'] %}
            round(max(live_share) filter (side = '{{ side }}'), 7) as {{ side }}_share,
            round(max(reference_share) filter (side = '{{ side }}'), 7) as {{ side }}_in_training,
        {% endfor %}
    from report_class_views
    inner join fct_class_distribution using ({{ slice_key }})
    where has_class_detail
    group by all
)

select view_id, class, shares.* exclude (view_id, model_name, label), roc_auc, average_precision, class as place
from shares
inner join report_labels using (model_name, label)
left join (
    select view_id, label, {{ shown('roc_auc') }} as roc_auc, {{ shown('average_precision') }} as average_precision
    from report_views inner join fct_probability_metrics using ({{ slice_key }})
) using (view_id, label)
