select
    {{ slice_key('today') }},
    today.rows_evaluated,
    today.rows_unlabeled,
    {{ ratio('today.rows_evaluated', 'today.rows_evaluated + today.rows_unlabeled') }} as label_coverage,
    today.accuracy,
    today.balanced_accuracy,
    today.mcc,
    today.cohen_kappa,
    {% for average in average_names() %}
        today.{{ average }}_f1,
    {% endfor %}
    today.primary_average,
    today.primary_f1,
    {% for average in ['macro', 'micro', 'weighted', 'primary'] %}
        today.{{ average }}_f1 - last_week.{{ average }}_f1 as {{ average }}_f1_change,
    {% endfor %}
    today.weakest_class,
    today.weakest_f1,
    today.weakest_support,
    today.is_low_support
from {{ ref('classwatch', 'int_slice_summaries') }} as today
left join {{ ref('classwatch', 'int_slice_summaries') }} as last_week
    on {{ same_series('today', 'last_week') }} and today.day_number - 7 = last_week.day_number
