with immature as (
    select
        model_name,
        min(day) as first_day
    from {{ lookup('day_volumes') }}
    where is_immature
    group by model_name
)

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
    today.is_low_support,
    coalesce(today.period_end >= immature.first_day, false) as is_provisional
from {{ ref('classwatch', 'int_slice_summaries') }} as today
left join {{ ref('classwatch', 'int_slice_summaries') }} as last_week
    on {{ same_series('today', 'last_week') }} and today.day_number - 7 = last_week.day_number
left join immature on today.model_name = immature.model_name
