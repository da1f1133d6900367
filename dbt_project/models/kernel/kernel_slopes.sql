{{ config(materialized='view') }}

-- How far each average's F1 moves when a class gains one hit, one false positive or one miss.
with scores as (
    select
        {% for average in class_averages() %}
            {% set own = 'case when average_number = ' ~ average_number(average) ~ ' then' %}
            max({{ own }} f1 end) as {{ average }}_f1,
            max({{ own }} {{ ratio(1, 'divisor') }} end) as {{ average }}_scale,
        {% endfor %}
        matrix_id
    from {{ ref('kernel_scores') }}
    group by matrix_id
),

classes as (
    select
        *,
        {{ ratio('2 * (1 - f1)', '2 * tp + fp + fn') }} as per_hit,
        {{ ratio('-f1', '2 * tp + fp + fn') }} as per_error,
        -- A thin class's F1 runs low and its spread is underestimated, which shows where it counts as
        -- much as a large one. The bias is a ratio's, to second order. The added spread, about two
        -- rows' worth at F1 0 and none at 1, was set by simulation.
        {% set size_squared = '(2 * tp + fp + fn) * (2 * tp + fp + fn)' %}
        {{ ratio('f1 * (fp_squared + fn_squared) - 4 * (1 - f1) * tp_squared', size_squared) }} as bias,
        {{ ratio('2.4 * (1 - f1) * (tp_squared + fp_squared + fn_squared)', size_squared ~ ' * (effective_rows + 2)') }}
            as added_spread
    from {{ ref('kernel_class_metrics') }}
)

select
    {% for average in class_averages() %}
        {% set share = '(classes.' ~ average ~ '_weight * scores.' ~ average ~ '_scale)' %}
        {% set is_micro, is_weighted = average == 'micro', average == 'weighted' %}
        {% set per_hit = share ~ (' * 2 * (1 - scores.micro_f1)' if is_micro else ' * classes.per_hit') %}
        {% set per_error = share ~ (' * -scores.micro_f1' if is_micro else ' * classes.per_error') %}
        {# A true row also adds to its class's weight in the weighted average. #}
        {% set reweighting = ' + (classes.f1 - scores.weighted_f1) * scores.weighted_scale' if is_weighted else '' %}
        {{ per_hit ~ reweighting }} as {{ average }}_per_tp,
        {{ per_error }} as {{ average }}_per_fp,
        {{ per_error ~ reweighting }} as {{ average }}_per_fn,
        {{ 0 if is_micro or is_weighted else share ~ ' * classes.bias' }} as {{ average }}_bias,
        {{ 0 if is_micro or is_weighted else share ~ ' * ' ~ share ~ ' * classes.added_spread' }}
            as {{ average }}_added_spread,
    {% endfor %}
    classes.matrix_id,
    classes.class_id,
    classes.tp_squared,
    classes.fp_squared,
    classes.fn_squared
from classes
inner join scores on classes.matrix_id = scores.matrix_id
