{#
    A run tells dbt what its build holds, so that no time goes on what no model uses: weights, loss,
    repeats, late_labels, multilabel, and the optional averages by name. By hand, a build holds all.
#}
{% macro holds(feature) -%}
    {{ 'yes' if feature in var('holds', [feature]) }}
{%- endmacro %}

{# The log's columns of one family (segment_1, segment_2, ...). The settings decide how many. #}
{% macro log_columns(family) %}
    {% set names = [] %}
    {% for name in var('numbered_columns', []) if name.startswith(family ~ '_') %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
