-- A company has a salary label exactly when it has a top salary.

select company
from {{ ref('companies') }}
where (top_salary is null) != (top_salary_label is null)
