-- Each city has the number of its jobs and of their companies, and the average of the salaries that they state.

select cities.city
from {{ ref('jobs_by_city') }} as cities
inner join {{ ref('jobs') }} as jobs on cities.city = coalesce(jobs.city, 'Remote')
group by cities.city, cities.open_jobs, cities.companies, cities.average_salary
having
    count(*) != cities.open_jobs
    or count(distinct jobs.company) != cities.companies
    or abs(avg((jobs.salary_min + jobs.salary_max) / 2) - cities.average_salary) > 0.5
