with classes as (
    select
        counts.*,
        matrices.level,
        matrices.zero_division,
        matrices.business_basis,
        listed.business_weight as listed_business_weight,
        listed.dynamic_weight as pool_weight,
        listed.explainability,
        nodes.parent_class,
        nodes.is_padding,
        greatest(matrices.weight - counts.tp - counts.fp - counts.fn, 0) as tn,
        counts.true_rows + counts.predicted_rows > 0 as is_observed,
        case
            when matrices.level > 0 or matrices.class_set = 'observed'
                then counts.true_rows + counts.predicted_rows > 0
            when matrices.class_set = 'true' then counts.true_rows > 0
            else listed.reference_share is not null
        end as is_averaged
    from {{ ref('classwatch', 'kernel_class_counts') }} as counts
    inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on counts.matrix_id = matrices.matrix_id
    left join {{ lookup('class_lists') }} as listed
        on matrices.class_list_id = listed.class_list_id and counts.class_id = listed.class_id
    left join {{ lookup('taxonomy_nodes') }} as nodes
        on
            matrices.model_name = nodes.model_name
            and matrices.level = nodes.level
            and counts.class_id = nodes.class_id
    where
        matrices.row_count > 0
        and (
            counts.true_rows + counts.predicted_rows > 0
            or (matrices.level = 0 and listed.reference_share is not null)
        )
)

select
    matrix_id,
    class_id,
    parent_class,
    is_padding,
    is_observed,
    is_averaged,
    zero_division,
    true_rows,
    tp,
    fp,
    fn,
    tn,
    tp_squared,
    fp_squared,
    fn_squared,
    tp + fn as support,
    {{ precision_of('tp', 'fp') }} as precision,
    {{ recall_of('tp', 'fn') }} as recall,
    {{ f1_of('tp', 'fp', 'fn') }} as f1,
    {{ ratio('tn', 'tn + fp') }} as specificity,
    {{ ratio('tp', 'tp + fp + fn') }} as jaccard,
    {{ ratio('(tp + fp + fn) * (tp + fp + fn)', 'tp_squared + fp_squared + fn_squared') }} as effective_rows,

    -- Every average is a weighted mean of classes. A null weight leaves the class out.
    case when is_averaged then {{ as_double(1) }} end as macro_weight,
    case when is_averaged and level = 0 then {{ as_double(1) }} end as micro_weight,
    case when is_averaged and level = 0 then tp + fn end as weighted_weight,
    case
        when not is_averaged or level > 0 then null
        when business_basis = 'loss' then loss
        when business_basis = 'weights' then coalesce(listed_business_weight, 1)
    end as business_weight,
    case when is_observed and level = 0 and pool_weight > 0 then pool_weight end as dynamic_weight,
    case when is_averaged and level = 0 then explainability end as explainable_weight,
    {% set siblings = 'count(*) over (partition by matrix_id, parent_class)' if holds('level') else 1 %}
    case when level > 0 then {{ ratio(1, siblings) }} end as level_weight
from classes
