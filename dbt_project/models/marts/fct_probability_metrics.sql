{{ replaces('restated_days') }}

select
    {{ slice_key('matrices') }},
    coalesce(classes.label, '*') as label,
    {% for name in ['roc_auc', 'average_precision'] %}
        figures.{{ name }},
        figures.{{ name }}_lower,
        figures.{{ name }}_upper,
        figures.weighted_{{ name }},
    {% endfor %}
    figures.log_loss,
    figures.brier,
    figures.ece,
    figures.top_k,
    figures.top_k_accuracy,
    figures.macro_top_k_accuracy,
    figures.support,
    cast(figures.row_count as bigint) as row_count,
    figures.is_low_support
from {{ ref('classwatch', 'kernel_probabilities') }} as figures
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on figures.matrix_id = matrices.matrix_id
left join {{ lookup('classes') }} as classes on figures.curve = classes.class_id
