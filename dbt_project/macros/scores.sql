{#
    The lower edge of a score's bin. A probability's is 0.8% to 2% of its distance from 0 or 1 wide, which is about
    even in log-odds, and each edge is a round threshold. Under 0.0001 it keeps one digit. Other scores keep three.
#}
{% macro score_bin(score) -%}
    {% set distance = 'least(abs(' ~ score ~ '), abs(1 - ' ~ score ~ '))' %}
    {% set scale -%}
        case
            when abs({{ score }}) > 1 then power(10, 2 - floor(log10(abs({{ score }}))))
            when {{ score }} < 0 or {{ distance }} >= 25e-2 then 2e2
            {% for zeros in range(1, 4) %}
                when {{ distance }} >= 1e-{{ zeros }} then 5e{{ zeros + 1 }}
                when {{ distance }} >= 5e-{{ zeros + 1 }} then 1e{{ zeros + 2 }}
                when {{ distance }} >= 25e-{{ zeros + 2 }} then 2e{{ zeros + 2 }}
            {% endfor %}
            when {{ distance }} >= 1e-4 then 5e5
            else power(10, ceil(-log10(greatest({{ distance }}, 1e-12))))
        end
    {%- endset %}
    {{ rounded_down(score, scale) }}
{%- endmacro %}

{# A confidence is kept for each predicted class, so its bins are few. #}
{% macro confidence_bin(score) -%}
    {{ rounded_down(score, 'case when ' ~ score ~ ' < 0.95 then 2e1 when ' ~ score ~ ' < 0.99 then 1e2 else 2e2 end') }}
{%- endmacro %}

{# 0.29 * 100 is just under 29. #}
{% macro rounded_down(score, scale) -%}
    ({{ as_double('floor(' ~ score ~ ' * (' ~ scale ~ ') + 1e-11)') }} / ({{ scale }}))
{%- endmacro %}

{# Calibration's ten right-closed bins, from 1. A score that is no probability has 0. #}
{% macro tenth_of(score) -%}
    case when {{ score }} between 0 and 1 then greatest(cast(ceil({{ score }} * 10) as integer), 1) else 0 end
{%- endmacro %}

{# As in scikit-learn, a probability is kept one epsilon away from 0 and 1. #}
{% macro surprise(probability) -%}
    -ln(greatest(least({{ probability }}, 1 - 2.220446049250313e-16), 2.220446049250313e-16))
{%- endmacro %}

{# What a score cell keeps of its rows. `offset` is a score less its bin's edge. #}
{% macro score_sum_names() %}
    {{ return(['weight', 'weight_squared', 'offset_sum', 'offset_squares', 'log_loss']) }}
{% endmacro %}

{# A row's value in one of some columns, by its number from 1. #}
{% macro picked(columns, place) -%}
    case {{ place }}
        when 0 then {{ as_double('null') }}
        {% for column in columns %}when {{ loop.index }} then {{ column }} {% endfor %}
    end
{%- endmacro %}

{# In a select list, it gives a row for each of the columns, with its `place` from 1 and its `score`. #}
{% macro each_score(columns) -%}
    {%- if columns[1:] -%}
        {{ adapter.dispatch('classwatch_each_score', 'classwatch')(columns | join(', '), range(1, columns | length + 1) | join(', ')) }}
    {%- else -%}
        1 as place, {{ columns[0] if columns else as_double('null') }} as score
    {%- endif -%}
{%- endmacro %}

{% macro default__classwatch_each_score(scores, places) -%}
    unnest(array[{{ places }}]) as place, unnest(array[{{ scores }}]) as score
{%- endmacro %}

{% macro spark__classwatch_each_score(scores, places) -%}
    inline(arrays_zip(array({{ places }}), array({{ scores }}))) as (place, score)
{%- endmacro %}

{# The score cells that make curves: each class's own, and under the class -1 that of the model's confidence. #}
{% macro curve_cells(cells) -%}
    (
        select *, class_id as curve from {{ cells }} as cells where kind in ('score', 'probabilities')
        {% if holds('confidence') %}
            union all
            select *, -1 as curve from {{ cells }} as cells where kind in ('confidence', 'probabilities') and is_predicted
        {% endif %}
    )
{%- endmacro %}
