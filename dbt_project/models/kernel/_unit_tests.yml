unit_tests:
  - name: a_wrong_row_is_one_miss_and_one_false_positive
    model: kernel_daily_counts
    given:
      - input: ref('kernel_cells')
        format: csv
        rows: |
          series_id,day_number,is_labeled,true_class,predicted_class,row_count,weight,weight_squared
          0,0,true,1,1,4,4,4
          0,0,true,1,2,1,2,4
          0,0,true,2,,3,3,3
          0,0,false,,2,5,5,5
    expect:
      rows:
        - {class_id: 1, tp: 4, fp: 0, fn: 2, unlabeled: 0, true_rows: 5}
        - {class_id: 2, tp: 0, fp: 2, fn: 3, unlabeled: 5, true_rows: 3}

  - name: a_class_never_predicted_scores_zero_and_stays
    model: kernel_class_metrics
    given:
      - input: ref('kernel_class_counts')
        format: csv
        rows: |
          matrix_id,class_id,tp,fp,fn,true_rows,predicted_rows
          1,1,2,6,0,2,8
          1,2,0,0,6,6,0
      - input: ref('kernel_matrices')
        rows:
          - {matrix_id: 1, level: 0, class_set: observed, weight: 8, row_count: 8}
      - input: source('evaluator', 'class_lists')
        rows: []
      - input: source('evaluator', 'taxonomy_nodes')
        rows: []
    expect:
      rows:
        - {class_id: 1, tn: 0, precision: 0.25, recall: 1, f1: 0.4, macro_weight: 1, weighted_weight: 2}
        - {class_id: 2, tn: 2, precision: null, recall: 0, f1: 0, macro_weight: 1, weighted_weight: 6}

  - name: each_average_weighs_classes_its_own_way
    model: kernel_scores
    given:
      - input: ref('kernel_class_weights')
        format: csv
        rows: |
          matrix_id,average,class_id,weight,f1,tp,fp,fn
          1,macro,1,1,0.75,6,4,0
          1,macro,2,1,0.5,2,0,4
          1,micro,1,1,0.75,9,3,0
          1,micro,2,1,0.5,3,1,4
          1,weighted,1,6,0.75,6,4,0
          1,weighted,2,2,0.5,2,0,4
      - input: ref('kernel_matrices')
        rows:
          - {matrix_id: 1, zero_division: 0}
    expect:
      rows:
        - {average: macro, f1: 0.625}
        - {average: micro, f1: 0.75}
        - {average: weighted, f1: 0.6875}
