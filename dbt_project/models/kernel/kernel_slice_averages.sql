{% set columns = 'matrix_id, average, precision, recall, f1, f1_lower, f1_upper, class_count, is_low_support' %}

with matrices as (
    select * from {{ ref('classwatch', 'kernel_matrices') }}
),

flat as (
    select averages.*
    from {{ ref('classwatch', 'kernel_averages') }} as averages
    inner join matrices on averages.matrix_id = matrices.matrix_id
    where matrices.level = 0
),

positive_class as (
    select
        metrics.matrix_id,
        'binary' as average,
        {% for metric in ['precision', 'recall', 'f1'] %}
            coalesce(metrics.{{ metric }}, metrics.zero_division) as {{ metric }},
        {% endfor %}
        {{ f1_bound('metrics.jaccard', 'metrics.effective_rows', '-') }} as f1_lower,
        {{ f1_bound('metrics.jaccard', 'metrics.effective_rows', '+') }} as f1_upper,
        1 as class_count,
        metrics.true_rows < {{ low_support() }} as is_low_support
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    inner join matrices on metrics.matrix_id = matrices.matrix_id and metrics.class_id = matrices.positive_class
    where matrices.level = 0
),

-- The levels are scored on the same rows and move together, so their bounds are averaged as well.
hierarchical as (
    select
        matrices.flat_matrix_id as matrix_id,
        'hierarchical' as average,
        {% for metric in ['precision', 'recall', 'f1', 'f1_lower', 'f1_upper'] %}
            {{ weighted_mean('averages.' ~ metric, 'levels.level_weight') }} as {{ metric }},
        {% endfor %}
        max(averages.class_count) as class_count,
        bool_or(averages.is_low_support) as is_low_support
    from {{ ref('classwatch', 'kernel_averages') }} as averages
    inner join matrices on averages.matrix_id = matrices.matrix_id
    inner join {{ lookup('taxonomy_levels') }} as levels
        on matrices.model_name = levels.model_name and matrices.level = levels.level
    where averages.average = 'level'
    group by matrices.flat_matrix_id
),

-- A label's set of ancestors has one member for each level that it really reaches.
ancestor_counts as (
    select
        matrices.flat_matrix_id as matrix_id,
        sum(nodes.tp) as tp,
        sum(nodes.fp) as fp,
        sum(nodes.fn) as fn,
        count(*) as class_count,
        max(matrices.row_count) as row_count,
        {{ ratio('sum(nodes.tp)', 'sum(nodes.tp + nodes.fp + nodes.fn)') }} as jaccard,
        max({{ ratio('matrices.weight * matrices.weight', 'matrices.weight_squared') }}) as effective_rows
    from {{ ref('classwatch', 'kernel_class_metrics') }} as nodes
    inner join matrices on nodes.matrix_id = matrices.matrix_id
    where not nodes.is_padding
    group by matrices.flat_matrix_id
),

ancestor_set as (
    select
        matrix_id,
        'ancestor_set' as average,
        {{ precision_of('tp', 'fp') }} as precision,
        {{ recall_of('tp', 'fn') }} as recall,
        {{ f1_of('tp', 'fp', 'fn') }} as f1,
        {{ f1_bound('jaccard', 'effective_rows', '-') }} as f1_lower,
        {{ f1_bound('jaccard', 'effective_rows', '+') }} as f1_upper,
        class_count,
        row_count < {{ low_support() }} as is_low_support
    from ancestor_counts
)

select {{ columns }} from flat
{% if holds('binary') %}
    union all
    select {{ columns }} from positive_class
{% endif %}
{% if holds('level') %}
    union all
    select {{ columns }} from hierarchical
    union all
    select {{ columns }} from ancestor_set
{% endif %}
