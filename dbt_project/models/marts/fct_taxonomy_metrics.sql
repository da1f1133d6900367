{{ replaces('restated_days') }}

with nodes as (
    select
        metrics.*,
        matrices.flat_matrix_id,
        matrices.level
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on metrics.matrix_id = matrices.matrix_id
    where matrices.level > 0
),

families as (
    select
        flat_matrix_id,
        level - 1 as level,
        parent_class,
        avg(coalesce(f1, zero_division)) as children_macro_f1
    from nodes
    group by flat_matrix_id, level, parent_class
)

select
    {{ slice_key('matrices') }},
    nodes.level,
    own.label as node,
    parents.label as parent,
    nodes.support,
    nodes.precision,
    nodes.recall,
    nodes.f1,
    {{ f1_bound('nodes.jaccard', 'nodes.effective_rows', '-') }} as f1_lower,
    {{ f1_bound('nodes.jaccard', 'nodes.effective_rows', '+') }} as f1_upper,
    families.children_macro_f1,
    nodes.true_rows < {{ low_support() }} as is_low_support
from nodes
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on nodes.matrix_id = matrices.matrix_id
inner join {{ lookup('classes') }} as own on nodes.class_id = own.class_id
left join {{ lookup('classes') }} as parents on nodes.parent_class = parents.class_id
left join families
    on
        nodes.flat_matrix_id = families.flat_matrix_id
        and nodes.level = families.level
        and nodes.class_id = families.parent_class
