{{ replaces('restated_days') }}

select
    {{ slice_key('matrices') }},
    classes.label,
    metrics.tp,
    metrics.fp,
    metrics.fn,
    metrics.tn,
    metrics.support,
    metrics.precision,
    metrics.recall,
    metrics.specificity,
    metrics.f1,
    {{ f1_bound('metrics.jaccard', 'metrics.effective_rows', '-') }} as f1_lower,
    {{ f1_bound('metrics.jaccard', 'metrics.effective_rows', '+') }} as f1_upper,
    metrics.f1 - micro.f1 as f1_minus_micro,
    metrics.true_rows as support_rows,
    metrics.true_rows < {{ low_support() }} as is_low_support,
    metrics.is_averaged,
    metrics.business_weight,
    metrics.dynamic_weight
from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on metrics.matrix_id = matrices.matrix_id
inner join {{ lookup('classes') }} as classes on metrics.class_id = classes.class_id
left join {{ ref('classwatch', 'kernel_averages') }} as micro
    on metrics.matrix_id = micro.matrix_id and micro.average = 'micro'
where matrices.level = 0 and (metrics.is_observed or matrices.is_pooled)
