{# Why a row's scores cannot be used, or null. NaN sorts above every number. Rounding may pass 0 or 1 by a little. #}
{% macro score_fault(scores, role, adds_up) -%}
    {% set listed = '(' ~ scores | join(', ') ~ ')' if scores[1:] else none %}
    case
        when {{ 'coalesce' ~ listed if listed else scores[0] }} is null then 1
        when {{ 'greatest' ~ listed if listed else scores[0] }} > 1e150 then 2
        when {{ 'least' ~ listed if listed else scores[0] }} < -1e150 then 2
        {% if role != 'score' %}
            when {{ 'least' ~ listed if listed else scores[0] }} < -1e-6 then 3
            when {{ 'greatest' ~ listed if listed else scores[0] }} > 1 + 1e-6 then 4
        {% endif %}
        {% if adds_up %}
            {# Each may have been rounded to two places. #}
            when abs({% for score in scores %}coalesce({{ score }}, 0) + {% endfor %}-1)
                > {{ [0.005 * scores | length + 0.001, 0.1] | min }} then 5
        {% endif %}
    end
{%- endmacro %}

{# Scores are taken for probabilities unless more than this share of them cannot be. #}
{% macro stray_share() -%}
    0.05
{%- endmacro %}

{% macro score_fault_name(fault) -%}
    case {{ fault }}
        when 1 then 'missing' when 2 then 'not a number' when 3 then 'negative' when 4 then 'above 1' when 5 then 'not adding up'
    end
{%- endmacro %}

{#
    Rows with the lower edge of a column's bin, which is always a round threshold. A probability's bins narrow with
    its distance from 0 or 1, to about 3% of it, down to 0.0001. Other scores keep three digits. A confidence is kept
    for each predicted class, so its bins are few. (0.29 * 100 is just under 29.)
#}
{% macro binned(rows, score, bin, is_confidence='false') -%}
    select *, {{ as_double('floor(' ~ score ~ ' * ' ~ bin ~ '_scale + 1e-11)') }} / {{ bin }}_scale as {{ bin }}
    from (
        select
            *,
            case
                when {{ is_confidence }} then case when {{ score }} < 95e-2 then 2e1 when {{ score }} < 99e-2 then 1e2 else 2e2 end
                when {{ bin }}_distance >= 1e-1 then case when {{ bin }}_distance >= 25e-2 then 2e2 else 5e2 end
                {% for zeros in range(1, 4) %}
                    when {{ bin }}_distance >= 1e-{{ zeros + 1 }} then case
                        when {{ bin }}_distance >= 5e-{{ zeros + 1 }} then 5e{{ zeros + 1 }}
                        when {{ bin }}_distance >= 25e-{{ zeros + 2 }} then 1e{{ zeros + 2 }}
                        else 2e{{ zeros + 2 }}
                    end
                {% endfor %}
                when abs({{ score }}) > 1 then power(10, 2 - floor(log10(abs({{ score }}))))
                when {{ score }} < 0 then 2e2
                else power(10, ceil(-log10(greatest({{ bin }}_distance, 1e-12))))
            end as {{ bin }}_scale
        from (select *, 5e-1 - abs({{ score }} - 5e-1) as {{ bin }}_distance from {{ rows }} as given) as measured
    ) as scaled
{%- endmacro %}

{# As in scikit-learn, a probability is at least one epsilon. #}
{% macro surprise(probability) -%}
    -ln(greatest({{ probability }}, 2.220446049250313e-16))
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

{# How many scores a row has, for each kind of model in this build. #}
{% macro score_counts() %}
    {{ return(var('classwatch_score_counts', []) or [log_columns('score') | length or 1]) }}
{% endmacro %}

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
