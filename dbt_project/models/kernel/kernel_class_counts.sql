{% set outcomes = ['tp', 'fp', 'fn', 'unlabeled'] %}
{% set squares = ['tp_squared', 'fp_squared', 'fn_squared', 'unlabeled_squared'] %}
{% set rows = ['true_rows', 'predicted_rows', 'unlabeled_rows'] %}
{% set sums = outcomes + (squares + rows if holds('weights') else []) + (['loss'] if holds('business') else []) %}

with parts as (
    {{ window_parts(ref('classwatch', 'kernel_daily_counts'), ['class_id'], sums) }}
),

pooled as (
    select
        {% for name in sums %}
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
    from {{ ref('classwatch', 'kernel_matrices') }} as matrices
    inner join {{ lookup('class_lists') }} as listed on matrices.class_list_id = listed.class_list_id
    where
        matrices.level = 0
        and listed.reference_share is not null
        and (matrices.is_pooled or matrices.class_set = 'reference')
),

counts as (
    select
        {% for name in sums %}
            coalesce(pooled.{{ name }}, 0) as {{ name }},
        {% endfor %}
        coalesce(pooled.matrix_id, expected.matrix_id) as matrix_id,
        coalesce(pooled.class_id, expected.class_id) as class_id
    from pooled
    full join expected on pooled.matrix_id = expected.matrix_id and pooled.class_id = expected.class_id
)

select
    matrix_id,
    class_id,
    tp,
    fp,
    fn,
    unlabeled,
    {% if holds('weights') %}
        tp_squared,
        fp_squared,
        fn_squared,
        unlabeled_squared,
        cast(true_rows as bigint) as true_rows,
        cast(predicted_rows as bigint) as predicted_rows,
        cast(unlabeled_rows as bigint) as unlabeled_rows,
    {% else %}
        -- Where every weight is 1, four sums tell all the rest.
        tp as tp_squared,
        fp as fp_squared,
        fn as fn_squared,
        unlabeled as unlabeled_squared,
        cast(tp + fn as bigint) as true_rows,
        cast(tp + fp as bigint) as predicted_rows,
        cast(unlabeled as bigint) as unlabeled_rows,
    {% endif %}
    {{ 'loss' if holds('business') else as_double(0) ~ ' as loss' }}
from counts
