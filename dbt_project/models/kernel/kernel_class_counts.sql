{% set outcomes = ['tp', 'fp', 'fn', 'unlabeled'] %}
{% set weights = outcomes + ['tp_squared', 'fp_squared', 'fn_squared', 'unlabeled_squared', 'loss'] %}
{# Where every weight is 1, four sums tell all the rest. #}
{% set rows = {'true_rows': 'tp + fn', 'predicted_rows': 'tp + fp', 'unlabeled_rows': 'unlabeled'} %}
{% set summed = weights + rows | list if holds('weights') else outcomes + (['loss'] if holds('business') else []) %}

with parts as (
    {{ window_parts(ref('kernel_daily_counts'), ['class_id'], summed) }}
),

pooled as (
    select
        {% for name in summed %}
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
        {% set source_name = name if name in summed else name.removesuffix('_squared') %}
        {{ 'coalesce(pooled.' ~ source_name ~ ', 0)' if source_name in summed else as_double(0) }} as {{ name }},
    {% endfor %}
    {% for name, unweighted in rows.items() %}
        cast(coalesce({{ name if name in summed else unweighted }}, 0) as bigint) as {{ name }},
    {% endfor %}
    coalesce(pooled.matrix_id, expected.matrix_id) as matrix_id,
    coalesce(pooled.class_id, expected.class_id) as class_id
from pooled
full join expected on pooled.matrix_id = expected.matrix_id and pooled.class_id = expected.class_id
