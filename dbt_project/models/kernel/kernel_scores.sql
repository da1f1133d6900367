with sums as (
    select
        matrix_id,
        average,
        {% for metric in ['precision', 'recall', 'f1'] %}
            {{ weighted_mean(metric, 'weight') }} as mean_{{ metric }},
            avg({{ metric }}) as plain_{{ metric }},
            sum(case when {{ metric }} is not null then weight end) as {{ metric }}_weight,
        {% endfor %}
        sum(tp) as tp,
        sum(fp) as fp,
        sum(fn) as fn,
        sum(tp_squared) as tp_squared,
        sum(fp_squared + fn_squared) as errors_squared,
        sum({{ ratio('weight * weight', 'effective_rows') }}) as spread,
        count(*) as class_count,
        min(case when true_rows > 0 then true_rows end) as rarest_rows
    from {{ ref('classwatch', 'kernel_class_weights') }}
    group by matrix_id, average
)

{% set micro = {
    'precision': precision_of('sums.tp', 'sums.fp'),
    'recall': recall_of('sums.tp', 'sums.fn'),
    'f1': f1_of('sums.tp', 'sums.fp', 'sums.fn'),
} %}

select
    sums.matrix_id,
    sums.average,
    sums.class_count,
    sums.rarest_rows,
    sums.tp_squared,
    sums.errors_squared,
    {% for metric, from_counts in micro.items() %}
        {% set named = 'sums.' ~ metric ~ '_weight' %}
        case sums.average
            when 'micro' then coalesce({{ from_counts }}, matrices.zero_division)
            -- With no support at all there is nothing to weigh by, and scikit-learn takes the plain mean.
            when 'weighted' then coalesce(sums.mean_{{ metric }}, sums.plain_{{ metric }})
            -- A discovered class has no cells: it adds its weight and a score of 0.
            when 'dynamic'
                then sums.mean_{{ metric }} * {{ ratio(named, named ~ ' + matrices.discovered_weight') }}
            else sums.mean_{{ metric }}
        end as {{ metric }},
    {% endfor %}
    case sums.average
        when 'micro' then 2 * sums.tp + sums.fp + sums.fn
        when 'dynamic' then sums.f1_weight + matrices.discovered_weight
        else sums.f1_weight
    end as divisor,
    -- How many rows the average is worth before its errors are known.
    case
        when sums.average = 'micro'
            then {{ ratio('matrices.weight * matrices.weight', 'matrices.weight_squared') }}
        else {{ ratio('sums.f1_weight * sums.f1_weight', 'sums.spread') }}
    end as nominal_rows
from sums
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on sums.matrix_id = matrices.matrix_id
