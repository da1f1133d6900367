{% set weights = [
    'tp', 'fp', 'fn', 'unlabeled', 'tp_squared', 'fp_squared', 'fn_squared', 'unlabeled_squared', 'loss',
] %}
{% set rows = ['true_rows', 'predicted_rows', 'unlabeled_rows'] %}

with parts as (
    {{ window_parts(ref('kernel_daily_counts'), ['class_id'], weights + rows) }}
),

pooled as (
    select
        {% for name in weights + rows %}
            sum({{ name }}) as {{ name }},
        {% endfor %}
        matrix_id,
        class_id
    from parts
    group by matrix_id, class_id
),

-- A reference class has a row even where it did not occur, if a reader or an average needs one.
expected as (
    select
        matrices.matrix_id,
        listed.class_id
    from {{ ref('kernel_matrices') }} as matrices
    inner join {{ source('evaluator', 'class_lists') }} as listed
        on matrices.class_list_id = listed.class_list_id
    where
        matrices.level = 0
        and listed.reference_share is not null
        and (matrices.is_pooled or matrices.class_set = 'reference')
)

select
    {% for name in weights %}
        coalesce(pooled.{{ name }}, 0) as {{ name }},
    {% endfor %}
    {% for name in rows %}
        cast(coalesce(pooled.{{ name }}, 0) as bigint) as {{ name }},
    {% endfor %}
    coalesce(pooled.matrix_id, expected.matrix_id) as matrix_id,
    coalesce(pooled.class_id, expected.class_id) as class_id
from pooled
full join expected on pooled.matrix_id = expected.matrix_id and pooled.class_id = expected.class_id
