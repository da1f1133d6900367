{{ replaces('restated_days') }}

with summaries as (
    select * from {{ ref('classwatch', 'kernel_summaries') }}
),

averages as (
    select
        {% for average in average_names() %}
            max(case when average = '{{ average }}' then f1 end) as {{ average }}_f1,
        {% endfor %}
        matrix_id
    from {{ ref('classwatch', 'kernel_slice_averages') }}
    group by matrix_id
)

select
    {{ slice_key('matrices') }},
    matrices.day_number,
    matrices.primary_average,
    matrices.row_count as rows_evaluated,
    matrices.unlabeled_rows as rows_unlabeled,
    {% for average in average_names() %}
        averages.{{ average }}_f1,
    {% endfor %}
    case matrices.primary_average
        {% for average in average_names() %}
            when '{{ average }}' then averages.{{ average }}_f1
        {% endfor %}
    end as primary_f1,
    summaries.accuracy,
    summaries.balanced_accuracy,
    summaries.mcc,
    summaries.cohen_kappa,
    classes.label as weakest_class,
    summaries.weakest_f1,
    summaries.weakest_support,
    summaries.is_low_support
from {{ ref('classwatch', 'kernel_matrices') }} as matrices
left join summaries on matrices.matrix_id = summaries.matrix_id
left join averages on matrices.matrix_id = averages.matrix_id
left join {{ lookup('classes') }} as classes on summaries.weakest_class = classes.class_id
where matrices.level = 0
