with companies as (

    select * from {{ ref('companies') }}

)

select
    case when company >= 'N' then 'employers N to Z' else 'employers A to M' end as directory_page,
    sum(vacancies) as vacancies,
    sum(remote_jobs) as remote_jobs,
    count(top_salary_label) as salary_badges
from companies
group by directory_page
